"""One reader per dataset layout: the only code that knows a dataset's folders."""
