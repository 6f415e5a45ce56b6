"""The one geology that shapes all land: districts of rock, beds and joints."""
