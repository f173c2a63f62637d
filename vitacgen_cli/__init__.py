"""Robot pushing with vision-to-touch generation."""

from vitacgen_cli.core.caches import provide_caches

provide_caches()
