"""From the pictures that a user gives to what the channels compare."""
