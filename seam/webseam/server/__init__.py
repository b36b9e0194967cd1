"""Search, pages and ranking over HTTP, in the formats that existing clients speak.

It needs the `serve` extra. `create_app` is the only public name.
"""

import lazy_loader

# It is imported on first use, so that `webseam serve --help` works without the extra.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
