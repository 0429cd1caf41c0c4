"""Check the projects' files as they change, and publish the findings."""
