"""bugrank for coding agents: a server of the Model Context Protocol, over the Python API. It holds no rules."""
