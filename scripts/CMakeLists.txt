weft_python_test(lint_test)
