//! A stream that `keep` names goes on from where the last attempt left it. What is no stream needs
//! no `keep`. The refusals are among the compile errors' tests.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufReader, Cursor, Read, Seek, Write};
use std::pin::{Pin, pin};

use futures::{Stream, StreamExt};

use super::{Flaky, in_both_forms, io, retry, run, send};

fn write_dot(mut sink: impl Write) -> io::Result<()> {
    sink.write_all(b".")
}

fn manifest() -> File {
    File::open(concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml")).unwrap()
}

in_both_forms! {
    #[test]
    fn a_kept_iterator_goes_on() {
        maybe_async! {
            #[retry(keep = (lent, owned))]
            fn take(flaky: &Flaky, lent: &mut dyn Iterator<Item = u32>, mut owned: impl Iterator<Item = u32>) -> io::Result<(u32, u32)> {
                let firsts = (lent.take(1).sum(), owned.by_ref().take(1).sum());
                flaky.call().map(|_| firsts)
            }
        }
        assert_eq!(finish!(take(&Flaky::failing(2), &mut (1..), 11..)).unwrap(), (3, 13));
    }

    #[test]
    fn a_kept_writer_can_be_passed_on() {
        maybe_async! {
            #[retry(keep = (direct, optional, owned))]
            fn dots(flaky: &Flaky, direct: &mut impl Write, optional: Option<&mut dyn Write>, mut owned: impl Write) -> io::Result<u32> {
                write_dot(direct)?;
                optional.map(write_dot).transpose()?;
                owned.flush()?;
                write_dot(owned)?;
                flaky.call()
            }
        }
        let [mut direct, mut optional, mut owned] = [vec![], vec![], vec![]];
        assert_eq!(finish!(dots(&Flaky::failing(2), &mut direct, Some(&mut optional), &mut owned)).unwrap(), 3);
        assert_eq!([direct, optional, owned], [b"..."; 3]);
    }

    #[test]
    fn a_kept_reader_that_is_rewound_gives_the_whole() {
        maybe_async! {
            #[retry(keep = (cursor, file))]
            fn read(flaky: &Flaky, cursor: &mut Cursor<&str>, mut file: &File) -> io::Result<String> {
                let mut text = String::new();
                cursor.rewind()?;
                file.rewind()?;
                BufReader::new(cursor).chain(file).read_to_string(&mut text)?;
                flaky.call().map(|_| text)
            }
        }
        let expected = "# ".to_owned() + &io::read_to_string(manifest()).unwrap();
        assert_eq!(finish!(read(&Flaky::failing(2), &mut Cursor::new("# "), &manifest())).unwrap(), expected);
    }

    #[test]
    fn collections_and_unread_files_need_no_keep() {
        type Bytes = Vec<u8>;
        maybe_async! {
            #[retry]
            fn note(flaky: &Flaky, bytes: &mut Bytes, text: &mut String, counts: &mut HashMap<bool, u32>, file: &File) -> io::Result<u32> {
                write_dot(bytes)?;
                text.push('.');
                *counts.entry(file.metadata()?.is_file()).or_default() += 1;
                flaky.call()
            }
        }
        let (mut bytes, mut text, mut counts) = (vec![], String::new(), HashMap::new());
        assert_eq!(finish!(note(&Flaky::failing(2), &mut bytes, &mut text, &mut counts, &manifest())).unwrap(), 3);
        assert_eq!((bytes.len(), text.len(), counts[&true]), (3, 3, 3));
    }

    #[test]
    fn a_type_that_is_only_named_file_needs_no_keep() {
        struct File(u32);
        fn size(file: &File) -> u32 { file.0 }
        maybe_async! { #[retry] fn upload(flaky: &Flaky, file: &File) -> io::Result<u32> { Ok(size(file) + flaky.call()?) } }
        assert_eq!(finish!(upload(&Flaky::failing(2), &File(10))).unwrap(), 13);
    }

    #[test]
    fn a_receiver_needs_no_keep() {
        trait Retried: Iterator<Item = u32> {
            maybe_async! { #[retry] fn next_even(&mut self) -> Option<u32> { self.next().filter(|number| number % 2 == 0) } }
        }
        impl Retried for std::ops::Range<u32> {}
        assert_eq!(finish!((1..9).next_even()), Some(2));
    }
}

#[test]
fn a_kept_stream_goes_on() {
    #[retry(keep = events)]
    async fn first_even(mut events: Pin<&mut impl Stream<Item = u32>>) -> Option<u32> {
        events.next().await.filter(|number| number % 2 == 0)
    }
    assert_eq!(run(send(first_even(pin!(futures::stream::iter([1, 3, 4]))))), Some(4));
}
