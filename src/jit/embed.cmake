embed_file(node_preload ${CMAKE_CURRENT_LIST_DIR}/node_preload.js)
