"""Knox's tokens, looked up at a fraction of the cost."""

from django.db.models import QuerySet
from drf_spectacular.contrib.knox_auth_token import KnoxTokenScheme
from knox import auth
from knox.crypto import hash_token

from idcurate.core.models import User
from idcurate.core.prepared import prepared


class TokenAuthentication(auth.TokenAuthentication):  # type: ignore[misc]
    def authenticate_credentials(self, token: bytes) -> tuple[User, None]:
        """Knox deals with all but the usual token: an active user's, which never expires."""
        if token.isascii() and (owners := _owners(hash_token(token.decode()))):
            return owners[0], None
        user, _ = super().authenticate_credentials(token.decode(errors="replace").encode())
        return user, None


class TokenScheme(KnoxTokenScheme):  # type: ignore[no-untyped-call]
    target_class = "idcurate.core.tokens.TokenAuthentication"


@prepared
def _owners(digest: str) -> QuerySet[User]:
    return User.objects.filter(
        auth_token_set__digest=digest, auth_token_set__expiry=None, is_active=True
    )
