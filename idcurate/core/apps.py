from axes import apps as axes
from django.apps import AppConfig


class CoreConfig(AppConfig):
    name = "idcurate.core"
    default = True
    verbose_name = "People and jobs"


class TokensConfig(AppConfig):
    name = "knox"
    verbose_name = "API"


class LockoutsConfig(axes.AppConfig):  # type: ignore[misc]
    default = False
    verbose_name = "Logins"
