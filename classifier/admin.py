"""Django looks for an app's admin pages here."""

import classifier.studies.admin
import classifier.versions.admin  # noqa: F401
