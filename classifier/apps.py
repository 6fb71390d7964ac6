from django.apps import AppConfig


class ClassifierConfig(AppConfig):
    name = "classifier"

    def ready(self) -> None:
        from classifier import autolabel, findings, map, reading, studies, versions
        from idcurate.core import hooks, jobs, queues

        jobs.register("update_index", "classifier.index.update")
        jobs.register("suggest", "classifier.tasks.suggest_job")
        jobs.register("suggest_new", "classifier.tasks.suggest_new", queue=queues.INTAKE)
        jobs.register("suggest_batches", "classifier.suggesting.take_batches")
        jobs.register("refresh", "classifier.tasks.refresh_all")
        jobs.register("extract_features", "classifier.tasks.extract_features")
        jobs.register("demo", "classifier.demo.load")
        hooks.file_claims.append(hooks.lazy("classifier.safekeeping.claims"))
        hooks.after_erasure.append(hooks.lazy("classifier.safekeeping.forget"))
        for part in (autolabel, findings, map, reading, studies, versions):
            part.ready()
