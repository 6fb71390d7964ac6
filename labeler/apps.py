from django.apps import AppConfig


class LabelerConfig(AppConfig):
    name = "labeler"
    verbose_name = "Labelling"

    def ready(self) -> None:
        from idcurate.core import hooks, jobs
        from labeler.labels import follow_merge

        hooks.designs_redirected.append(follow_merge)
        jobs.register("import_scans", "labeler.intake.import_upload")
        jobs.register("move_scans", "labeler.moving.move_scans")
        jobs.register("revert", "labeler.history.revert")
        jobs.register("delete_dataset", "labeler.deleting.delete_dataset")
        jobs.register("snapshot", "labeler.snapshots.take_job")
        jobs.register("export", "labeler.exports.targets.export_to_store")
