"""Downloads, folder layouts, manifests, splits and packed caches."""
