"""The result: all that a report needs, as it stands in result.json."""
