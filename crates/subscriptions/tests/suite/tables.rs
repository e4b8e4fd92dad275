use slackline_base::{files::table::TableReader, progress::Progress};
use slackline_subscriptions::tables::{EventReader, SubscriptionTable};

const CLEAN: &str = "id,age,salary,city\njunior,20..25.5,..40000,Busan\nanyone,20..60,,\n";

fn read(bytes: impl AsRef<[u8]>) -> Result<SubscriptionTable, String> {
    SubscriptionTable::read(bytes.as_ref()).map_err(|fault| fault.to_string())
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let german = "\u{feff}Offers, March;;;\r\n\r\n ID ;Age;SALARY;city;\r\njunior;20..25,5;..40000;\"Busan\";\r\n;;;;\r\nanyone; 20 .. 60";
    let utf16 = format!("\u{feff}{}", CLEAN.replace(',', "\t"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let repeated = CLEAN.replace("anyone", "id,age,salary,city\nanyone");
    for bytes in
        [german.into(), utf16, CLEAN.replace('\n', "\r").into_bytes(), repeated.into_bytes()]
    {
        assert_eq!(read(bytes).unwrap().subscriptions, read(CLEAN).unwrap().subscriptions);
    }
    assert_eq!(read(CLEAN).unwrap().subscriptions[1].when, "age: 20..60".parse().unwrap());
}

#[test]
fn text_is_the_same_whether_accents_are_letters_or_marks() {
    let with = |umlaut: &str| read("id,Gro_sse\na,Ko_ln\n".replace("o_", umlaut)).unwrap();
    assert_eq!(with("o\u{308}").subscriptions, with("\u{f6}").subscriptions);
}

#[test]
fn rows_keep_the_numbers_that_an_editor_shows() {
    for ending in ["\n", "\r\n"] {
        let text = "Title\n\nid,note\n\n\na,\"two\nlines\"\nb,\n\nc,".replace('\n', ending);
        let (mut table, mut numbers) =
            (TableReader::read(text.as_bytes(), |it| it.count(&["id"])).unwrap(), Vec::new());
        while let Some(row) = table.next_row().unwrap() {
            numbers.push(row.number());
        }
        assert_eq!((table.heading_row().number(), numbers), (3, vec![6, 8, 10]));
    }
}

#[test]
fn a_mistake_is_named_by_its_row_and_column() {
    for (from, to, message) in [
        ("20..60", "60..20", "row 3, column \"age\": \"60..20\" is reversed"),
        ("20..60", "sixty", "row 3, column \"age\": \"sixty\" is not a number"),
        ("20..25.5", "20-25", "row 2, column \"age\": \"20-25\" is text, not a range"),
        ("25.5", "25,5", "row 2, column 5: this cell has no heading"),
        ("anyone", "junior", "row 3, column \"id\": each subscription needs an id of its own"),
        ("city", "AGE", "row 1, column \"AGE\": this heading is there twice"),
        ("id,", "who,", "has no column \"id\" among its headings (who, age"),
    ] {
        let error = read(CLEAN.replace(from, to)).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
    assert_eq!(
        read(b"id,city\na,K\xf6ln\n").unwrap().subscriptions,
        read("id,city\na,Köln\n").unwrap().subscriptions
    );
    let broken = b"\xef\xbb\xbfid,city\na,K\xf6ln\n";
    assert!(read(broken).unwrap_err().contains("line 2: this is not UTF-8"));
    assert!(read("id,age\na,20-25\n").unwrap().notes[0].contains("not a range"));
    assert!(read("id,,age\na,x,25\n").unwrap_err().contains("column 2: this cell has no heading"));
    assert!(
        read(format!("{CLEAN}Source: own survey\n")).unwrap().notes[0].contains("no condition")
    );
}

#[test]
fn between_semicolons_a_comma_is_a_decimal_mark_and_a_point_is_in_doubt() {
    let subscriptions = read("id;x;who\na;1,125..2,5;Kim, J.\n").unwrap().subscriptions;
    assert_eq!(subscriptions[0].when.to_string(), "x: 1.125..2.5; who: Kim, J.");
    let error = read("id;x\nb;..40.000\n").unwrap_err();
    assert!(error.contains("row 2, column \"x\": \"40.000\" could be a fraction"), "{error}");
}

#[test]
fn events_may_have_a_further_column_once_they_have_all_that_is_asked() {
    let (file, progress) = (tempfile::NamedTempFile::new().unwrap(), Progress::default());
    std::fs::write(&file, "age,salary,city,remarks\n21,3,Busan,new\n").unwrap();
    let columns = read(CLEAN).unwrap().columns;
    let (_, event) =
        EventReader::open(file.path(), &columns, &progress).unwrap().next().unwrap().unwrap();
    assert_eq!(event, "age: 21; salary: 3; city: Busan".parse().unwrap());
}
