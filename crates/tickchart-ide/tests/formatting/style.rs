//! The style, by example.

use insta::assert_snapshot;

use crate::formatted;

#[test]
fn states_and_transitions() {
    assert_snapshot!(formatted(
        "a.sctx",
        r#"

import "lib"  #pragma a,b
#config {"a":  [1,
    2]}
@Goal"A" scchart A.b-c "Label" extends B,C
{

input bool a,b[ 2 ] output int x=-1 signal hit ( int by combine+ , vec2 at )


@Param
@Range -1,1 input float y
initial state ^state{entry do x=1}if a do x++;hit(1,vec2(0,0))go to B . C deep history label"l"
state B{entry do x=1 exit do x=2} immediate
if 3 hit&&!(a||b[0])
do x=- -x;
x min=2
go
to C
state C is D ( x to y,& z ) timeout ( 2 ) join to E
state E {
}
state F { initial state G go to G }
state H {region One : initial state I region for i:0 to 2{state J}
dataflow{x=a?1:pre(x);y=0->y+1}}

}
scchart B{}"#
    ));
}

#[test]
fn code_and_continued_lines() {
    assert_snapshot!(formatted(
        "a.sctx",
        r#"scchart A {
enum Short{A,B}
enum Long {
A, B,
@Was "D" C }
int grid[2][2]={
{1,2},
{3,_}}, range[3]={0 to 2}, list[max 4]
input bool first,
second
extern @C "f",@Java "g" f
class Counter{int n=0 int get(){return n}} c1,c2
method void run(int a,b){for(int i=0;i<a;i++){if i>b{a+=1;}else if i==b{a--}else{a=0;b=0}}
if a {b=1} else {b=2}
again: while a>0{a=a^b} goto again}
entry do
f(a,
b
);print(`x  y`+"a  b")
during if first||
second&&
third do
{a=1
b=2}
}"#
    ));
}

#[test]
fn comments() {
    assert_snapshot!(formatted(
        "a.sctx",
        "   // The file.   \n\n\n/* The chart. */ scchart A { // Its brace.

        /**
     * Stars line up.
        */
int a    //* Behind.
int b /** In front. */ int c
      /* A drawing
           keeps
         its shape. */
entry do f( /* first */ a/* second */,// third
b)
initial state B
// About the transition.
if a go to C
// if b go to C

// About the state.
state C { /* Empty. */ }
state D {
// Empty too.
}
go to B
// go to C
} // Its end.
// The end."
    ));
}

#[test]
fn behaviors() {
    assert_snapshot!(formatted(
        "a.behavior",
        r#"input float a,b output integer n
BEHAVIOR "Main" was "Old" BEGIN variable integer i=-1 # Counts.
transition if not(a>1)and b<=2 then stack "Other" else return
if a>b
then
set i to i+1 else if a<b then begin log "less" end else idle 1

sequence

do 3 times begin
walk -1,(a+b)*2,
b
// Wait.
end
while a>0 do
idle 0.5
END behavior Other begin end"#
    ));
}

#[test]
fn an_empty_file_stays_empty() {
    assert_eq!(formatted("a.sctx", " \n\n"), "");
    assert_eq!(formatted("a.behavior", "\n # Nothing."), "# Nothing.\n");
}
