// JSON, after RFC 8259. Lists recurse to the left, so only nesting deepens the stack.
%token STRING NUMBER TRUE FALSE NULL
%%
value    : STRING | NUMBER | TRUE | FALSE | NULL
         | '[' ']' | '[' elements ']'
         | '{' '}' | '{' members '}' ;
elements : value | elements ',' value ;
members  : STRING ':' value | members ',' STRING ':' value ;
