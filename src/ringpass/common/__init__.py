"""What every layer uses: errors, hashes, settings, registries, progress."""
