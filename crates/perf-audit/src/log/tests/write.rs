//! A table written out again with more columns.

use std::fs;

use crate::table::{Column, Error, Input, Table};

use super::support::*;

#[test]
fn cells_stay_as_they_were_and_formulas_stay_text() {
    let folder = Folder::new();
    let files = [
        folder.write(
            "1.csv",
            "Title\n;arm;x;f\n06;=1+1;-1,5;old\n\"a;\"\"b\"\"\";+mail;;old\n",
        ),
        folder.write("2.csv", "x,ARM,extra\n0.1,-,@home\n"),
    ];
    let (table, out) = (
        Table::open(&Input::files(files), &["arm"]).unwrap(),
        folder.path("out.csv"),
    );
    let written = table.write_csv(
        &out,
        &[Column::number("x")],
        &words("g"),
        |chunk, values| {
            values
                .iter_mut()
                .zip(chunk.numbers(0))
                .for_each(|(value, x)| *value = 3.0 * x);
            Ok::<(), Error>(())
        },
    );
    assert_eq!(written.unwrap(), 3);
    let expected = ",arm,x,f,extra,g\n06,'=1+1,\"-1,5\",old,,-4.5\n\"a;\"\"b\"\"\",'+mail,,old,,\n,-,0.1,,'@home,0.30000000000000004\n";
    assert_eq!(fs::read_to_string(&out).unwrap(), expected);

    let again = Table::open(&Input::files([out]), &["arm"]).unwrap();
    let totals = again
        .read(&[Column::label("arm")], |_| Ok::<(), Error>(()))
        .unwrap();
    assert_eq!(totals.labels[0], ["=1+1", "+mail", "-"]);
}

#[test]
fn a_failure_keeps_the_earlier_file_and_the_input_is_never_the_output() {
    let folder = Folder::new();
    let (input, out) = (
        folder.write("log.csv", "arm,x\na,1\na,oops\n"),
        folder.write("out.csv", "earlier"),
    );
    let table = Table::open(&Input::files([&input]), &["arm"]).unwrap();
    let write = |path| {
        table.write_csv(path, &[Column::number("x")], &words("f"), |_, _| {
            Ok::<(), Error>(())
        })
    };
    assert!(matches!(write(&out), Err(Error::NotANumber { .. })));
    assert_eq!(fs::read_to_string(&out).unwrap(), "earlier");
    assert!(matches!(write(&input), Err(Error::WriteOverInput { .. })));
}
