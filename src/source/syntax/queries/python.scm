; What the nodes of Python are, in the tags of ../tree.h.

(function_definition name: (_) @name body: (_) @body) @function
(lambda body: (_) @body) @function
(class_definition name: (_) @name) @class
[(parameters) (lambda_parameters)] @parameters
[(parameters (_) @parameter) (lambda_parameters (_) @parameter)]
[(default_parameter name: (_) @part)
 (typed_default_parameter name: (_) @part)
 (typed_parameter . (_) @part)
 (list_splat_pattern (_) @part)
 (dictionary_splat_pattern (_) @part)
 (pattern_list (_) @part)
 (tuple_pattern (_) @part)
 (list_pattern (_) @part)]

[(module) (block)] @block
[(module (_) @statement) (block (_) @statement)]
[(if_statement) (elif_clause) (if_clause) (conditional_expression) (match_statement)] @branch
[(for_statement) (while_statement) (for_in_clause)] @loop
[(return_statement) (yield)] @return
[(raise_statement) (assert_statement)] @throw
[(break_statement) (continue_statement)] @jump
[(import_statement) (import_from_statement) (future_import_statement)] @import
[(if_statement condition: (_) @condition)
 (elif_clause condition: (_) @condition)
 (while_statement condition: (_) @condition)
 (if_clause (_) @condition)
 (conditional_expression "if" . (_) @condition)
 (assert_statement . (_) @condition)]

(assignment left: (_) @write) @assignment
(augmented_assignment left: (_) @write @read) @assignment
(named_expression name: (_) @write) @assignment
[(for_statement left: (_) @write) (for_in_clause left: (_) @write) (as_pattern alias: (_ (_) @write))]

(call function: (_) @callee arguments: (_) @arguments) @call
(identifier) @variable
(attribute attribute: (_) @member) @access
(subscript) @index
(keyword_argument name: (_) @label)
[(binary_operator) (boolean_operator) (comparison_operator)] @binary
[(unary_operator) (not_operator)] @unary

(string) @string
[(integer) (float)] @number
[(true) (false)] @boolean
(none) @null
[(comment) (line_continuation)] @comment
(expression_statement . [(string) (concatenated_string)]) @docstring

(function_definition name: (_) @test (#match? @test "^test"))
