"""LTI 1.3 Advantage. Its library is imported only once an LMS calls, since it is large."""
