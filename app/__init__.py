"""Shotseek: instance search for video."""
