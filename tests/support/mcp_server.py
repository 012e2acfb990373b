"""The smallest MCP server: its one tool, `say`, returns `words` words. An argument is its instructions."""

import json
import sys

for line in sys.stdin:
    message = json.loads(line)
    parameters, result = message.get("params", {}), {}
    if message["method"] == "initialize":
        about = {"name": "notes", "version": "1"}
        result = {"protocolVersion": parameters["protocolVersion"], "capabilities": {"tools": {}}, "serverInfo": about}
        result |= {"instructions": sys.argv[1]} if sys.argv[1:] else {}
    elif message["method"] == "tools/list":
        result = {"tools": [{"name": "say", "description": "Say words", "inputSchema": {"type": "object"}}]}
    elif message["method"] == "tools/call":
        result = {"content": [{"type": "text", "text": "word " * parameters["arguments"]["words"]}]}
    if "id" in message:
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result}), flush=True)
