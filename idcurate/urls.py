from django.contrib import admin
from django.contrib.auth import views as auth
from django.urls import URLPattern, URLResolver, include, path
from drf_spectacular.views import SpectacularJSONAPIView

from classifier import urls as classifier
from idcurate.core import urls as core
from labeler import urls as labeler
from prado import urls as prado

admin.autodiscover()  # here and not at start-up, so that commands need not load the pages

api: list[URLPattern | URLResolver] = [
    *core.api,
    *prado.api,
    *labeler.api,
    *classifier.api,
    path("schema/", SpectacularJSONAPIView.as_view(), name="schema"),
]

handler404 = "idcurate.core.web.not_found"
handler500 = "idcurate.core.web.failed"

urlpatterns = [
    *core.pages,
    *prado.pages,
    *labeler.pages,
    *classifier.pages,
    path("login/", auth.LoginView.as_view(template_name="login.html"), name="login"),
    path("logout/", auth.LogoutView.as_view(), name="logout"),
    path(
        "account/",
        auth.PasswordChangeView.as_view(template_name="account.html", success_url="/"),
        name="account",
    ),
    path("admin/", admin.site.urls),
    path("api/v1/", include((api, "api"))),
]
