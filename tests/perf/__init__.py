# SPDX-License-Identifier: GPL-2.0
"""The benchmarks; Documentation/performance.md describes them."""
