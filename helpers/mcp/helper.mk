mcp_PACKAGES := jansson libseccomp
