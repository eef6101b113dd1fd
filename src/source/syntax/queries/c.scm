; What the nodes of C are, in the tags of ../tree.h. C++ inherits these patterns.

(function_definition declarator: (_) @name body: (_) @body) @function
(struct_specifier name: (_) @name body: (_)) @class
(parameter_list) @parameters
(parameter_declaration declarator: (_) @parameter)
[(pointer_declarator declarator: (_) @part)
 (array_declarator declarator: (_) @part)
 (function_declarator declarator: (_) @part)
 (init_declarator declarator: (_) @part)
 (parenthesized_declarator (_) @part)
 (attributed_declarator . (_) @part)]
(function_declarator declarator: (identifier) @label)

[(compound_statement) (case_statement)] @block
[(expression_statement) (declaration) (if_statement) (switch_statement) (while_statement) (do_statement)
 (for_statement) (return_statement) (break_statement) (continue_statement) (goto_statement)] @statement
[(if_statement) (switch_statement) (conditional_expression)] @branch
[(while_statement) (do_statement) (for_statement)] @loop
(return_statement) @return
[(break_statement) (continue_statement) (goto_statement)] @jump
(preproc_include) @import
[(declaration) (field_declaration)] @declaration
[(if_statement condition: (parenthesized_expression (_) @condition))
 (while_statement condition: (parenthesized_expression (_) @condition))
 (do_statement condition: (parenthesized_expression (_) @condition))
 (for_statement condition: (_) @condition)
 (conditional_expression condition: (_) @condition)]

(declaration declarator: (_) @write)
(init_declarator) @assignment
(assignment_expression left: (_) @write) @assignment
(assignment_expression left: (_) @read ["+=" "-=" "*=" "/=" "%=" "&=" "|=" "^=" "<<=" ">>="])
(update_expression argument: (_) @write @read) @assignment

(call_expression function: (_) @callee) @call
(argument_list) @arguments
(identifier) @variable
(field_expression field: (_) @member) @access
(subscript_expression) @index
[(enumerator name: (_) @label) (preproc_def name: (_) @label) (preproc_function_def name: (_) @label)]
(binary_expression) @binary
(unary_expression) @unary

[(string_literal) (char_literal) (system_lib_string)] @string
(number_literal) @number
[(true) (false)] @boolean
(null) @null
(comment) @comment

; Test macros parse as calls, definitions or types, depending on their arguments.
([(call_expression function: (identifier) @test_call)]
 (#match? @test_call "^(TEST|TEST_CASE|TEST_CASE_METHOD|TEST_CASE_FIXTURE|TEMPLATE_TEST_CASE|SCENARIO)$"))
(function_definition declarator: (function_declarator declarator: (identifier) @test_call)
 (#match? @test_call "^(Test|[A-Z_]*TEST[A-Z_]*)$"))
(function_definition declarator: (function_declarator declarator: (identifier) @test)
 (#match? @test "^test|_test$"))
(function_definition type: (type_identifier) @test_call declarator: (parenthesized_declarator)
 (#match? @test_call "TEST"))
