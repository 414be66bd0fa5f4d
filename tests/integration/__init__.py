# SPDX-License-Identifier: GPL-2.0
"""Tests of the build, the packages and the Prometheus output, and their helpers."""
