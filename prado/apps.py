from django.apps import AppConfig


class PradoConfig(AppConfig):
    name = "prado"
    verbose_name = "Catalog"

    def ready(self) -> None:
        from idcurate.core import jobs, queues

        jobs.register("import_catalog", "prado.importing.import_upload", queue=queues.INTAKE)
        jobs.register("export_catalog", "prado.archive.store_archive")
        jobs.register("scrape_prado", "prado.scraping.crawl.scrape_job")
