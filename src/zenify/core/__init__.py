"""What every other part shares. Modules that hooks import on each call keep to `os`, `sys` and `time`."""
