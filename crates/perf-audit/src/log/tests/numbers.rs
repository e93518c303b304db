//! Numbers such as `1.613`, whose mark may be a decimal one or separate thousands.

use super::support::*;
use crate::log::{Kind, Options};
use crate::table::{Input, Table};

fn means() -> Options {
    Options {
        kind: Kind::Mean,
        ..usual()
    }
}

#[test]
fn a_point_that_may_separate_thousands_is_refused_unless_commas_separate_fields() {
    let log = "arm;y;f;note\na;698;700;1.2\na;1.613;1.600;late\n";
    let cause = ["line 3", "\"1.613\"", "thousands"];
    refuses(log, &means(), &cause);
    refuses(log.replace(';', "\t"), &means(), &cause);
    let with_commas = read(log.replace(';', ","), &means());
    assert_eq!(with_commas.used.outcomes, [698.0, 1.613]);
    // Far beyond the rows that the mark is learnt from.
    let long = format!("arm;y;f\n{}a;1.613;9\n", "a;698;700\n".repeat(120_000));
    refuses(long, &means(), &["line 120002", "thousands"]);
}

#[test]
fn any_column_of_numbers_settles_the_mark() {
    for (forecast, other, outcome) in [
        ("0.613", "1", 1.613),
        ("1.61", "1", 1.613),
        ("1600.250", "1", 1.613),
        ("1.600", "0.5", 1.613),
        ("1.600,5", "1", 1613.0),
        ("1.000.000", "1", 1613.0),
        ("1.600", "0,5", 1613.0),
    ] {
        let log = format!("arm;y;f;other\na;1.613;7;1\na;698;{forecast};{other}\n");
        assert_eq!(
            read(&log, &means()).used.outcomes,
            [outcome, 698.0],
            "{log}"
        );
    }
}

#[test]
fn thousands_keep_their_value_when_written_beside_decimal_points() {
    let folder = Folder::new();
    let input = Input::files([folder.write("de.csv", "arm;y;age\na;1.613;0,5\na;698;2\n")]);
    let (table, out) = (
        Table::open(&input, &["arm"]).unwrap(),
        folder.path("out.csv"),
    );
    let written = table.write_csv(&out, &[], &words("f"), |_, values| {
        values.fill(1600.5);
        Ok::<(), crate::table::Error>(())
    });
    assert_eq!(written.unwrap(), 2);
    let again = read_input(&Input::files([out]), &means()).unwrap();
    assert_eq!(again.used.outcomes, [1613.0, 698.0]);
}
