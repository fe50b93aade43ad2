"""Bayesian neural networks for tables, as scikit-learn estimators. The bundled warmchain program does the work."""

from importlib.metadata import version

from ._classifier import WarmchainClassifier
from ._encode import encode
from ._errors import InputError, WarmchainError, WarmchainWarning
from ._regressor import WarmchainRegressor

__all__ = ["InputError", "WarmchainClassifier", "WarmchainError", "WarmchainRegressor", "WarmchainWarning", "encode"]
__version__ = version("warmchain")
