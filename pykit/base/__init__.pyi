from .crossing import as_r as as_r
from .crossing import read_data as read_data
from .crossing import read_stream as read_stream
from .logic import is_true as is_true
from .logic import nullable as nullable
