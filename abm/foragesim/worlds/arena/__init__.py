"""Physarum on two arms of agar blocks."""
