embed_file(html_css ${CMAKE_CURRENT_LIST_DIR}/html.css)
