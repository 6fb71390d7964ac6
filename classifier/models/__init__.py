from classifier.models import findings, spot_checks, studies
from classifier.models.matching import IndexBase, MatcherFit
from classifier.models.versions import ModelVersion

__all__ = ["IndexBase", "MatcherFit", "ModelVersion", "findings", "spot_checks", "studies"]
