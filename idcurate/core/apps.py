from django.apps import AppConfig


class CoreConfig(AppConfig):
    name = "idcurate.core"
    default = True
    verbose_name = "People and jobs"


class TokensConfig(AppConfig):
    name = "knox"
    verbose_name = "API"
