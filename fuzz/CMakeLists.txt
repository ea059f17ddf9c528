trisect_library(fuzz LINKS trisect_ingest trisect_reducer trisect_report trisect_layouts SQLite::SQLite3)
