embed_file(far_end ${CMAKE_CURRENT_LIST_DIR}/far_end.sh)
