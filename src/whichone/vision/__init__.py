"""From a photograph to objects: loading, detection and colours."""
