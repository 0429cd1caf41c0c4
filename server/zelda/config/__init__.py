"""The project file and suites: models, schemas, reading, discovery and resolution."""
