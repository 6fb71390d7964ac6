from django.apps import AppConfig


class LabelerConfig(AppConfig):
    name = "labeler"
    verbose_name = "Labelling"

    def ready(self) -> None:
        from idcurate.core import jobs

        jobs.register("import_scans", "labeler.intake.import_upload")
        jobs.register("export", "labeler.exports.targets.export_to_store")
