"""Devices, threads, the support of compiled kernels, caches and safe saves."""
