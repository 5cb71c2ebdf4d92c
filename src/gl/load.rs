//! Loads GL's functions, checking first everything on which glow would panic.

use std::cell::{Cell, OnceCell};
use std::ffi::{CStr, CString, c_char, c_void};

use super::turns::Turn;
use super::{Gl, host_state, required};
use crate::context::Context;
use crate::{Error, ErrorKind, Result};

pub(crate) type Loader<'a> = &'a mut dyn FnMut(&CStr) -> *const c_void;
/// Gives what to call in place of the driver's function of some name.
pub(crate) type Intercept = fn(&CStr, *const c_void) -> *const c_void;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Version {
    pub embedded: bool,
    pub major: u32,
    pub minor: u32,
}

impl Version {
    /// A version that no context has.
    pub const NEVER: (u32, u32) = (u32::MAX, 0);

    pub fn at_least(&self, es: (u32, u32), desktop: (u32, u32)) -> bool {
        (self.major, self.minor) >= if self.embedded { es } else { desktop }
    }

    /// Accepts only the forms that the specifications give, which glow reads the same way.
    fn parse(text: &str) -> Option<Self> {
        let es = text.strip_prefix("OpenGL ES ");
        let rest = es.unwrap_or(text);
        let mut numbers = rest.split(' ').next()?.split('.').map(str::parse);
        let (major, minor) = (numbers.next()?.ok()?, numbers.next()?.ok()?);
        Some(Self { embedded: es.is_some(), major, minor })
    }
}

thread_local! {
    /// The driver's `glGetString` and a plain form of its version, while glow loads.
    static LOADING: Cell<Option<(GetString, [u8; 16])>> = const { Cell::new(None) };
}

/// `glUnmapBuffer`, whose result glow drops.
pub(super) type Unmap = unsafe extern "system" fn(u32) -> u8;
pub(super) type GetString = unsafe extern "system" fn(u32) -> *const c_char;

/// glow panics on a version with odd vendor text, so it is shown the version alone.
unsafe extern "system" fn plain_string(name: u32) -> *const c_char {
    LOADING.with(|loading| {
        // SAFETY: the cell belongs to this thread, and is not written while glow loads, which is the
        // only time that it calls this.
        match unsafe { &*loading.as_ptr() } {
            Some((_, version)) if name == glow::VERSION => version.as_ptr().cast(),
            Some((get_string, _)) => {
                // SAFETY: the function is the current context's.
                Some(unsafe { get_string(name) }).filter(|text| !text.is_null()).unwrap_or(c"".as_ptr())
            }
            None => c"".as_ptr(),
        }
    })
}

/// A string of the current context.
pub(super) fn string(get_string: GetString, name: u32) -> Option<String> {
    // SAFETY: GL returns null or a string that lives as long as the context.
    unsafe {
        Some(get_string(name))
            .filter(|text| !text.is_null())
            .map(|text| CStr::from_ptr(text).to_string_lossy().into_owned())
    }
}

impl Gl {
    /// `loader`, if given, replaces the context's own.
    pub fn load(
        context: Box<dyn Context>,
        loader: Option<Loader<'_>>,
        intercept: Option<Intercept>,
    ) -> Result<(Self, [String; 3])> {
        let turn = Turn::taken();
        context.enter()?;
        let mut own = |name: &CStr| context.symbol(name);
        let loader = loader.map_or(&mut own as Loader<'_>, |loader| loader);
        let intercept = intercept.unwrap_or(|_, function| function);
        let loaded = load(&mut |name| intercept(name, loader(name)), context.is_borrowed());
        context.leave();
        turn.end();
        let Loaded { raw, version, host_functions, reset_status, unmap, names } = loaded?;
        let (fixtures, entered, lost) = (OnceCell::new(), Cell::new(false), Cell::new(false));
        Ok((
            Self {
                raw,
                version,
                host_functions,
                reset_status,
                unmap,
                fixtures,
                fence: Cell::new(None),
                float_bits: false,
                entered,
                lost,
                context,
                turn,
            },
            names,
        ))
    }
}

struct Loaded {
    raw: glow::Context,
    version: Version,
    host_functions: host_state::Functions,
    reset_status: Option<unsafe extern "system" fn() -> u32>,
    unmap: Option<Unmap>,
    /// The renderer, vendor and version.
    names: [String; 3],
}

fn load(loader: Loader<'_>, borrowed: bool) -> Result<Loaded> {
    // SAFETY: a loader gives null or the function of that name.
    let get_string = unsafe { std::mem::transmute::<*const c_void, Option<GetString>>(loader(c"glGetString")) };
    let Some((get_string, text)) = get_string.and_then(|get| Some((get, string(get, glow::VERSION)?))) else {
        return Err(Error::new(
            ErrorKind::NoDevice,
            "no GL context is current on this thread; make one current before attaching, or open a device with a context of its own",
        ));
    };
    let unsupported = |cause: String| {
        Error::new(
            ErrorKind::Unsupported,
            format!("{cause}; glesium needs OpenGL ES 2.0, or OpenGL 2.1 with framebuffer objects"),
        )
    };
    let version = Version::parse(&text)
        .filter(|version| version.at_least((2, 0), (2, 1)) && version.major < 10 && version.minor < 10);
    let version = version.ok_or_else(|| unsupported(format!("the context's version is {text:?}")))?;

    // Before version 3, some core functions exist only under an extension's name.
    let extensions =
        if version.major < 3 { string(get_string, glow::EXTENSIONS).unwrap_or_default() } else { String::new() };
    let has = |wanted: &str| extensions.split(' ').any(|name| name == wanted);
    let old_framebuffers = !version.embedded && version.major < 3 && !has("GL_ARB_framebuffer_object");
    if old_framebuffers && !has("GL_EXT_framebuffer_object") {
        return Err(unsupported("the context has no framebuffer objects".to_owned()));
    }
    let old_draw_buffers = version.embedded && has("GL_EXT_draw_buffers");
    let mut symbol = |name: &CStr| {
        let text = name.to_string_lossy();
        let renamed =
            (old_framebuffers && text.contains("Framebuffer")) || (old_draw_buffers && text == "glDrawBuffers");
        if renamed {
            CString::new(format!("{text}EXT")).map_or(std::ptr::null(), |name| loader(&name))
        } else {
            loader(name)
        }
    };
    let require = |symbol: Loader<'_>, names: Vec<&str>| {
        let is_missing = |name: &&str| CString::new(format!("gl{name}")).map_or(true, |name| symbol(&name).is_null());
        let missing = names.into_iter().find(is_missing);
        missing.map_or(Ok(()), |name| Err(unsupported(format!("the driver has no gl{name}"))))
    };
    // First what glow calls as it loads, and the rest once it has listed the extensions.
    require(&mut symbol, required::functions(version, false, |_| false))?;

    // Android has 256 slots for the functions that a process looks up, and glow would ask for more than that.
    let called = required::functions(version, borrowed, |extension| version.major >= 3 || has(extension));
    let is_called =
        |name: &CStr| called.iter().any(|called| name.to_bytes().strip_prefix(b"gl") == Some(called.as_bytes()));
    let plain = format!("{}{}.{}", if version.embedded { "OpenGL ES " } else { "" }, version.major, version.minor);
    LOADING.set(Some((get_string, std::array::from_fn(|at| plain.as_bytes().get(at).copied().unwrap_or(0)))));
    // SAFETY: the context is current, and has every function that this calls.
    let raw = unsafe {
        glow::Context::from_loader_function_cstr(|name| match name {
            _ if name == c"glGetString" => plain_string as *const c_void,
            _ if is_called(name) => symbol(name),
            _ => std::ptr::null(),
        })
    };
    LOADING.set(None);
    let offers = |extension: &str| glow::HasContext::supported_extensions(&raw).contains(extension);
    require(&mut symbol, required::functions(version, borrowed, offers))?;

    let suffixes = [
        (
            "GL_KHR_robustness",
            if version.embedded { c"glGetGraphicsResetStatusKHR" } else { c"glGetGraphicsResetStatus" },
        ),
        ("GL_EXT_robustness", c"glGetGraphicsResetStatusEXT"),
        ("GL_ARB_robustness", c"glGetGraphicsResetStatusARB"),
    ];
    let offered = suffixes.iter().find(|(extension, _)| offers(extension));
    // SAFETY: each of these names takes nothing and returns an enum.
    let reset_status = offered.and_then(|(_, name)| unsafe {
        std::mem::transmute::<*const c_void, Option<unsafe extern "system" fn() -> u32>>(symbol(name))
    });
    let unmap = Some(c"glUnmapBuffer").filter(|name| is_called(name)).map_or(std::ptr::null(), &mut symbol);
    // SAFETY: that is its signature.
    let unmap = unsafe { std::mem::transmute::<*const c_void, Option<Unmap>>(unmap) };
    let host_functions =
        if borrowed { host_state::Functions::load(symbol, version, offers) } else { Default::default() };
    let names = [glow::RENDERER, glow::VENDOR, glow::VERSION].map(|name| string(get_string, name).unwrap_or_default());
    Ok(Loaded { raw, version, host_functions, reset_status, unmap, names })
}

#[cfg(test)]
mod tests {
    use super::Version;

    #[test]
    fn versions_parse_whatever_the_vendor_adds() {
        let parsed = |text| Version::parse(text).map(|version| (version.embedded, version.major, version.minor));
        assert_eq!(parsed("OpenGL ES 2.0 (ANGLE on OpenGL ES driver)"), Some((true, 2, 0)));
        assert_eq!(parsed("4.6.0 NVIDIA 580.1"), Some((false, 4, 6)));
        assert_eq!(parsed("OpenGL ES-CM 1.1"), None);
        assert_eq!(parsed(""), None);
    }
}
