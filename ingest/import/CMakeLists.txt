trisect_embed_python(python . ingest/import/PythonFiles.inc)
trisect_library(import ${python} LINKS trisect_capture)
