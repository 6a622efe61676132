"""Running fits: on this machine, on a cluster, or from the cache."""
