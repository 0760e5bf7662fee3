weft_python_test(lint_test)
weft_python_test(docs_test)
