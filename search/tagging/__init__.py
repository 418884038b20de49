"""Naming every instance of the things in a catalogue.

catalogue  a folder's entries, each with its examples
claims     where one entry's search says that it is
tags       which of the entries that claim an instance gets it
"""
