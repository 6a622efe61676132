"""Run folders. Import each module by name: listing runs must not load pydantic or Polars."""
