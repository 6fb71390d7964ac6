from django.apps import AppConfig


class LabelerConfig(AppConfig):
    name = "labeler"
    verbose_name = "Labelling"

    def ready(self) -> None:
        from idcurate.core import hazards, hooks, jobs, queues
        from labeler.labels import follow_merge

        hooks.designs_redirected.append(follow_merge)
        hooks.file_claims.append(hooks.lazy("labeler.safekeeping.inventory.own_claims"))
        hooks.housekeeping.append(hooks.lazy("labeler.erasure.retention.start_what_is_due"))
        hooks.gauges["labels_made"] = "The newest label's id", hooks.lazy("labeler.gauges.labels")
        hooks.gauges["scans_set_aside"] = "Crashed workers", hooks.lazy("labeler.gauges.set_aside")
        hazards.when_a_scan_is_set_aside.append(hooks.lazy("labeler.selections.set_aside"))
        # Taken up again after an erasure, it would bring the erased files back.
        jobs.register(
            "import_scans", "labeler.intake.import_upload", queue=queues.INTAKE, interruptible=False
        )
        jobs.register("move_scans", "labeler.moving.move_scans")
        jobs.register("revert", "labeler.history.revert")
        jobs.register("erase", "labeler.erasure.erasing.erase_job")
        jobs.register("expire", "labeler.erasure.retention.expire_job")
        jobs.register("compact", "labeler.zones.compact_job")
        jobs.register("snapshot", "labeler.snapshots.take_job")
        jobs.register("export", "labeler.exports.downloads.export_to_store")
