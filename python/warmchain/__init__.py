"""Bayesian neural networks for tables, as scikit-learn estimators. The bundled warmchain program does the work."""

from importlib.metadata import version

from ._classifier import WarmchainClassifier
from ._encode import encode
from ._errors import FlaggedRowsWarning, InputError, WarmchainError, WarmchainWarning
from ._load import load
from ._regressor import WarmchainRegressor

__all__ = [
    "FlaggedRowsWarning",
    "InputError",
    "WarmchainClassifier",
    "WarmchainError",
    "WarmchainRegressor",
    "WarmchainWarning",
    "encode",
    "load",
]
__version__ = version("warmchain")
