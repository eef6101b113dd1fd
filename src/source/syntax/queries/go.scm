; What the nodes of Go are, in the tags of ../tree.h.

[(function_declaration name: (_) @name body: (_) @body)
 (method_declaration name: (_) @name body: (_) @body)
 (func_literal body: (_) @body)] @function
(type_spec name: (_) @name type: [(struct_type) (interface_type)]) @class
(parameter_list) @parameters
[(parameter_declaration name: (_) @parameter) (variadic_parameter_declaration name: (_) @parameter)]

(statement_list) @block
(statement_list (_) @statement)
(if_statement alternative: (if_statement) @statement)
[(if_statement) (expression_switch_statement) (type_switch_statement) (select_statement)] @branch
(for_statement) @loop
(return_statement) @return
(call_expression function: (identifier) @callee (#match? @callee "^panic$")) @throw
[(break_statement) (continue_statement) (goto_statement)] @jump
[(import_declaration) (package_clause)] @import
[(var_declaration) (const_declaration) (short_var_declaration)] @declaration
[(if_statement condition: (_) @condition)
 (for_clause condition: (_) @condition)
 (for_statement [(binary_expression) (unary_expression) (call_expression) (identifier)
                 (selector_expression) (parenthesized_expression)] @condition)]

[(assignment_statement left: (_) @write) (short_var_declaration left: (_) @write)] @assignment
(assignment_statement left: (_) @read ["+=" "-=" "*=" "/=" "%=" "&=" "|=" "^=" "<<=" ">>=" "&^="])
[(inc_statement (_) @write @read) (dec_statement (_) @write @read)] @assignment
(var_spec value: (_)) @assignment
[(var_spec name: (identifier) @write)
 (const_spec name: (identifier) @write)
 (range_clause left: (_) @write)
 (receive_statement left: (_) @write)
 (type_switch_statement alias: (_) @write)]
(expression_list (_) @part)

(call_expression function: (_) @callee) @call
(argument_list) @arguments
(identifier) @variable
(selector_expression field: (_) @member) @access
[(index_expression) (slice_expression)] @index
(binary_expression) @binary
(unary_expression) @unary

[(interpreted_string_literal) (raw_string_literal) (rune_literal)] @string
[(int_literal) (float_literal) (imaginary_literal)] @number
[(true) (false)] @boolean
(nil) @null
((comment) @comment (#not-match? @comment "^//(go:|export | [+]build)|#include|#cgo"))

(function_declaration name: (_) @test (#match? @test "^(Test|Example|Fuzz)"))
