"""Tests of whether cases cluster: anywhere, somewhere, or around a site."""
