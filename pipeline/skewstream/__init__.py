"""Sweeps that compare classifiers on imbalanced, noisy, drifting streams."""

import lazy_loader

# The public names are listed in __init__.pyi and imported on first use, to keep start-up quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
