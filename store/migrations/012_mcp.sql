-- The last known tools of each MCP server, so that a restart does not change what a model is offered.

CREATE TABLE mcp_tools (
    server TEXT PRIMARY KEY,
    tools  TEXT NOT NULL -- JSON
) STRICT;
